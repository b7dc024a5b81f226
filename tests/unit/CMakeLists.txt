find_package(GTest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(kfeat_tests ${test_sources})
# Optimising GoogleTest's macros takes far longer than running the tests.
target_compile_options(kfeat_tests PRIVATE -O0)
target_link_libraries(kfeat_tests PRIVATE kfeat_history kfeat_source kfeat_import kfeat_export GTest::gtest_main)

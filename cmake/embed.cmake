# Writes OUTPUT, a C++ file that defines kfeat::resources() with the content of FILES.
list(SORT FILES)
set(entries "")
foreach(path IN LISTS FILES)
  file(READ "${path}" content)
  string(APPEND entries "    {\"${path}\", R\"kfeat_resource(${content})kfeat_resource\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/support/resources.hpp\"

std::span<const kfeat::Resource> kfeat::resources() {
  static const Resource all[] = {
${entries}  };
  return all;
}
")

# For .gitlab-ci.yml. The runners need kfeat, the kernels' compilers and the packages in pkgs/.
shard:
  stage: build
  parallel: 4
  script:
    # Exit 1 is a failed cell, which the merge reports.
    - kfeat matrix matrix.toml --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" -o "shards/$CI_NODE_INDEX" || test $? = 1
  artifacts:
    paths: [shards]

merge:
  stage: test
  script:
    - kfeat merge shards/* -o out
  artifacts:
    when: always
    paths: [out]
    reports:
      junit: out/junit.xml

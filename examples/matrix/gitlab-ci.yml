# For .gitlab-ci.yml, with this folder's ci/ in the project. Set two variables in the project's
# settings: KFEAT_URL, from where git clones kfeat, and KFEAT_TAG, its release.
variables:
  # GitLab caches only what is in the project's folder. It restores that after the checkout's clean.
  KFEAT_CACHE_DIR: $CI_PROJECT_DIR/.kfeat-cache

# One build of kfeat serves every container.
kfeat:
  stage: build
  image:
    name: mambaorg/micromamba:debian12-slim
    docker:
      user: root
  cache:
    key: kfeat-tarball-$KFEAT_TAG
    paths: [kfeat.tar.gz]
  script:
    - |
      if [ ! -f kfeat.tar.gz ]; then
        apt-get update
        apt-get install -y --no-install-recommends git ca-certificates
        git clone --depth 1 --branch "$KFEAT_TAG" "$KFEAT_URL" /tmp/kfeat
        /tmp/kfeat/scripts/el8-tarball
        cp /tmp/kfeat/build-el8/kfeat-*.tar.gz kfeat.tar.gz
      fi
  artifacts:
    paths: [kfeat.tar.gz]

distribution:
  stage: test
  needs: [kfeat]
  parallel:
    # The merge's --runs is the length of this list.
    matrix:
      - { NAME: almalinux-8, IMAGE: "almalinux:8" }
      - { NAME: almalinux-9, IMAGE: "almalinux:9" }
      - { NAME: almalinux-10, IMAGE: "almalinux:10" }
      - { NAME: debian-12, IMAGE: "debian:12" }
  image: $IMAGE
  timeout: 3h
  cache:
    key: kfeat-cache-$NAME
    paths: [.kfeat-cache]
  script:
    - sh ci/install.sh kfeat.tar.gz
    # Exit 1 is a cell that did not pass, which the merge reports.
    - kfeat matrix "ci/$NAME.toml" -o "results/$NAME" || test $? = 1
  artifacts:
    paths: [results]

merge:
  stage: test
  needs: [kfeat, distribution]
  image: debian:12
  script:
    - sh ci/install.sh kfeat.tar.gz
    - kfeat merge results/* --runs 4 -o out
  artifacts:
    when: always
    expose_as: kfeat matrix
    paths: [out/]
    reports:
      junit: out/junit.xml

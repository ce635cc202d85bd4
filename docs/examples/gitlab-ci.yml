# Add to .gitlab-ci.yml, and put in your own build command, binary and limits. The runner needs
# cperf, git, curl and your compiler. To get a comment, set COMMENT_TOKEN to a project access token
# with the scope `api`.
benchmarks:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
  script:
    - |
      env -u COMMENT_TOKEN cperf ab -git "$CI_MERGE_REQUEST_DIFF_BASE_SHA" -build 'make bench' \
        -fail-above 'ns/op=2%,allocs/op=0' -format markdown ./bench > comment.md
  after_script:
    - |
      test -s comment.md && test -n "$COMMENT_TOKEN" || exit 0
      curl --fail --silent --show-error --output /dev/null \
        --header "PRIVATE-TOKEN: $COMMENT_TOKEN" --data-urlencode body@comment.md \
        "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
  artifacts:
    when: always
    paths: [comment.md]

# Save as .github/workflows/benchmarks.yml, and put in your own build command, binary and limits.
name: benchmarks
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  benchmarks:
    runs-on: self-hosted # one that has cperf, git, gh and your compiler
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false
      - name: Compare with the base
        run: |
          cperf ab -git "origin/$GITHUB_BASE_REF...HEAD" -build 'make bench' \
            -fail-above 'ns/op=2%,allocs/op=0' -format markdown ./bench > comment.md
      - name: Post the verdict
        if: ${{ !cancelled() }}
        continue-on-error: true # the token of a fork's pull request cannot comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          test -s comment.md || exit 0
          cat comment.md >> "$GITHUB_STEP_SUMMARY"
          gh pr comment "$NUMBER" --edit-last --body-file comment.md ||
            gh pr comment "$NUMBER" --body-file comment.md

name: eval
on: pull_request
permissions:
  contents: read
jobs:
  eval:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # Set the repository variable EVALS_LIE_URL to the git address of your copy of
      # evals-lie. Install what your bot needs here too.
      - run: pip install "git+${EVALS_LIE_URL:?Set this repository variable}"
        env:
          EVALS_LIE_URL: ${{ vars.EVALS_LIE_URL }}
      - run: evals-lie check eval.toml --markdown "$GITHUB_STEP_SUMMARY"
        working-directory: "."
        env:
          OPENROUTER_API_KEY: ${{ secrets.OPENROUTER_API_KEY }} # Only for a judge.

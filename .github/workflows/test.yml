name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    services:
      opensearch:
        image: opensearchproject/opensearch:3.5.0
        ports: ["9200:9200"]
        env:
          discovery.type: single-node
          DISABLE_SECURITY_PLUGIN: "true"
        options: >-
          --health-cmd "curl -fs localhost:9200/_cluster/health"
          --health-interval 5s --health-retries 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: make lint test
        env:
          TEST_OPENSEARCH_URL: http://127.0.0.1:9200

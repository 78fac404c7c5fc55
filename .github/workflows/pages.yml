name: Publish the table

on:
  push:
    branches: [main]

permissions:
  contents: read
  pages: write
  id-token: write

jobs:
  publish:
    runs-on: ubuntu-latest
    environment: github-pages
    steps:
      - uses: actions/checkout@v6
      - run: make report ARGS="--manual $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/main/README.md"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: reports
      - uses: actions/deploy-pages@v5

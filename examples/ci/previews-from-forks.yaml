# Copy this to .github/workflows/ on the default branch of each repository whose pull requests get previews.
#
# A label is the only gate, and an engine deploys whatever is pushed after it was added. This takes the label off whenever
# a fork's request gets other code, so that a reviewer must look again. An engine can poll before this has run, so it
# shortens the life of an unreviewed preview, and cannot rule one out. GitHub may also skip this workflow for a branch
# whose name looks like a commit's hash, so never label a fork's request from such a branch.
name: Previews from forks

# This event runs the default branch's workflow with a token that can change labels. Never check out or run the request's code here.
on:
  pull_request_target:
    types: [synchronize, reopened]

permissions:
  pull-requests: write

env:
  # The previews.label of the tenant's app. Each label needs its own copy of this file.
  LABEL: preview

jobs:
  unlabel:
    # A fork that has been deleted has no name, and counts as a fork.
    if: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
    # On GitHub Enterprise Server, name a runner of your own.
    runs-on: ubuntu-latest
    steps:
      # This does not look at the event's labels, which lack one that was added just after the push.
      # It calls the REST API, because gh pr edit can need more permissions, and by default goes to github.com from any server.
      - name: Take the label off
        id: unlabel
        shell: bash
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          label=${LABEL// /%20}
          status=$(curl --silent --show-error --retry 3 --output /dev/null --write-out '%{http_code}' --request DELETE \
            --header "Authorization: Bearer $TOKEN" "$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues/$NUMBER/labels/${label//\//%2F}")
          case $status in
            200) echo "The label is off." ;;
            404) echo "The request does not have the label." ;;
            *) echo "::error::GitHub answered $status. Take the label off by hand."; exit 1 ;;
          esac

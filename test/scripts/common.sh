# Sourced by each test script, whose argument is the build folder. Leaves it in an empty folder of its own.
set -euo pipefail
build=$(realpath "$1")
source_dir=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
export build source_dir
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect STATUS WORDS COMMAND...: the command exits with the status and prints the words.
expect() {
  local expected=$1 words=$2 output status=0
  shift 2
  output=$("$@" 2>&1) || status=$?
  [[ $status == "$expected" && $output == *"$words"* ]] || fail "$* gave status $status and not '$words':"$'\n'"$output"
}

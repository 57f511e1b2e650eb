#!/usr/bin/env bash
# Install the last commit from a wheel and from a git URL, each into a clean environment, and run the demo outside the checkout.
set -euo pipefail
checkout="$(cd "$(dirname "$0")/.." && pwd)"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

demo_from() {
  python3 -m venv env
  env/bin/pip install --quiet --no-compile --constraint "$checkout/constraints.txt" "$1"
  env/bin/letout demo
  test -s out/briefing.html
  rm -rf env out .letout
}

python3 -m pip wheel --quiet --no-deps --wheel-dir wheels "git+file://$checkout"
demo_from wheels/letout-*.whl
demo_from "git+file://$checkout"
echo "Both installs ran the demo."

# shellcheck shell=bash
# What the scripts share. All progress goes to standard error.
set -euo pipefail

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TARGET=${CARGO_TARGET_DIR:-$ROOT/target}

# install_packages 'DEBIAN PACKAGES' 'HOMEBREW FORMULAE': installs those that are missing.
install_packages() {
  local missing=() package
  if command -v apt-get >/dev/null; then
    for package in $1; do
      dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing ${missing[*]}" >&2
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    [ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
    "${apt[@]}" update >&2
    "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
  elif command -v brew >/dev/null; then
    for package in $2; do
      brew list "$package" >/dev/null 2>&1 || brew install "$package" >&2
    done
  else
    echo "Neither apt-get nor brew is here; make sure that you have: $1" >&2
  fi
}

install_build_packages() {
  install_packages 'build-essential ca-certificates cmake libasound2-dev libclang-dev pkg-config tzdata' 'cmake'
  python3 -m pip --version >/dev/null 2>&1 || install_packages 'python3-pip' 'python'
}

# Builds earmark and puts it first on the PATH.
build() {
  install_build_packages
  (cd "$ROOT" && cargo build --release --locked "${CARGO_TARGETS:---bins}" >&2)
  export PATH=$TARGET/release:$PATH
}

# use_python NAME: enters an environment with scripts/requirements/NAME.txt installed.
use_python() {
  local environment=$TARGET/python/$1
  python3 -c 'import ensurepip' 2>/dev/null || install_packages 'python3-venv' 'python'
  [ -x "$environment/bin/pip" ] || python3 -m venv "$environment"
  "$environment/bin/pip" install --quiet --requirement "$ROOT/scripts/requirements/$1.txt" >&2
  export PATH=$environment/bin:$PATH PYTHONPATH=$ROOT/scripts/python
}

# Puts the page's linter and type checker on the PATH.
use_node() {
  command -v npm >/dev/null || install_packages 'npm' 'node'
  npm install --silent --no-save --prefix "$TARGET/node" @biomejs/biome@2.6.11 typescript@7.1.2 >&2
  export PATH=$TARGET/node/node_modules/.bin:$PATH
}

# Builds earmark and points it at the test models, with none of the caller's own settings.
use_test_models() {
  local name
  for name in "${!EARMARK_@}"; do unset "$name"; done
  build
  EARMARK_MODELS=$("$ROOT/scripts/test-models" | tail -n 1)
  export EARMARK_MODELS EARMARK_OFFLINE=1
}

#!/usr/bin/env bash
# window.sh PROGRAM FOLDER: works the viewer on a new Xvfb. Exits 77 if that is not installed.
set -euo pipefail
program=$1
cd "$2"
if ! command -v xdotool >/dev/null || ! command -v Xvfb >/dev/null; then
  echo "this test needs Xvfb and xdotool"
  exit 77
fi
trap 'jobs -p | xargs -r kill; cat errors' EXIT
touch errors

eventually() {
  for _ in $(seq 600); do
    if "$@" >/dev/null 2>&1; then return; fi
    sleep 0.1
  done
  echo "never true: $*"
  exit 1
}
titled() { xdotool search --name "^$1 - Texelscope$"; }
start() {
  "$program" --backend cpu s.texel 2>>errors &
  viewer=$!
  eventually titled s.texel
  window=$(titled s.texel)
  xdotool windowfocus "$window"
}
# Over a second, no thread of the viewer wakes up at all.
rests() {
  local before
  before=$(cat /proc/"$viewer"/task/*/status | grep ctxt_switches)
  sleep 1
  [[ $before == "$(cat /proc/"$viewer"/task/*/status | grep ctxt_switches)" ]]
}

unset WAYLAND_DISPLAY
export XDG_STATE_HOME=$PWD/state TEXELSCOPE_VALIDATE=1
# NVIDIA's driver cannot present on Xvfb.
export VK_LOADER_DRIVERS_SELECT='*lvp*'
if env -u DISPLAY XDG_RUNTIME_DIR="$PWD" "$program" 2>no_display; then exit 1; fi
grep -q 'no display' no_display
grep -q 'screenshot' no_display

Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1280x720x24 -fbdir . 3>display 2>/dev/null &
eventually test -s display
DISPLAY=:$(cat display)
export DISPLAY

echo 'out = vec(1, 0.6, 0 * x * y)' >s.texel
start
# The X server's own memory holds the orange, as blue, green and red.
eventually env LC_ALL=C grep -qaP '(\x00\x99\xff[\x00\xff]){200}' Xvfb_screen0
xdotool windowsize "$window" 1100 650 mousemove 200 200 click 1 type '# kept'
eventually titled '\* s.texel'
eventually grep -rq '# kept' state
kill -9 "$viewer"
wait "$viewer" || true
eventually eval '! titled ".*"'

start
eventually rests
# The banner's Restore button.
xdotool mousemove 935 98 click 1
eventually titled '\* s.texel'
xdotool key ctrl+s
eventually grep -q '# kept' s.texel
xdotool key ctrl+q
wait "$viewer"
test ! -s errors
test -z "$(ls state/texelscope/drafts)"

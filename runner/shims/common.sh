# shellcheck shell=sh
# Each shim stands first on the PATH under its program's name, and sends what that program reports to the channel.

here=$PATCHDESK_SHIMS channel=$PATCHDESK_CHANNEL mark=$PATCHDESK_MARK
work=$here/$$
mkdir -p "$work"

# From here on the name means the real program, so a run that a test starts is not reported.
case $PATH in *"$here/bin:"*) PATH=${PATH%%"$here/bin:"*}${PATH#*"$here/bin:"} ;; esac
unset PATCHDESK_SHIMS PATCHDESK_CHANNEL PATCHDESK_MARK

# Lists are kept in variables, one item a line.
newline='
'
IFS=$newline
set -f

# Begins a section of the transcript: its kind, and a detail.
section() { printf '\n%s %s %s\n' "$mark" "$1" "${2:-}" >>"$channel"; }

# Runs a command, and copies its output to the channel and to $work/output.
record() { { "$@" 2>&1; echo $? >"$work/status"; } | tee -a "$channel" | tee "$work/output"; }

last_status() { cat "$work/status"; }

finish() {
  section end "$1"
  [ ! -f "$here/goes-on" ] || exit 0
  exit "$1"
}

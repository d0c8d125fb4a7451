#!/bin/sh
# shellcheck disable=SC2086 source=runner/shims/common.sh
. "$PATCHDESK_SHIMS/common.sh"

if [ "${1:-}" = -C ]; then cd "$2" && shift 2 || exit; fi
[ "${1:-}" = test ] || exec go "$@"
for word; do case $word in -c | -n | -h | -list | -list=*) exec go "$@" ;; esac done
shift
if [ "${1:-}" = -C ]; then cd "$2" && shift 2 || exit; fi

# Takes the packages out of the arguments, and notes the flags that decide which files are built.
packages='' build='' awaited='' is_listed='' has_skip='' show=as_text
for word; do
  shift
  if [ "$awaited" = -args ]; then :
  elif [ -n "$awaited" ] && [ "${word#-}" = "$word" ]; then
    case $awaited in -tags | -mod | -modfile) build=$build$newline$awaited=$word ;; esac
    awaited=''
  else
    awaited=''
    case $word in --?*) word=${word#-} ;; esac
    case $word in -skip | -skip=*) has_skip=1 ;; -json) show='cat' ;; esac
    case $word in
      -failfast | -failfast=*) continue ;;
      -race | -trimpath | -tags=* | -mod=* | -modfile=*) build=$build$newline$word ;;
      -*=* | -a | -v | -x | -json | -short | -cover | -benchmem | -fullpath | -asan | -msan | -work | -buildvcs) ;;
      -*) awaited=$word ;;
      *) [ -n "$is_listed" ] || { packages=$packages$newline$word && continue; } ;;
    esac
  fi
  is_listed=$packages
  set -- "$@" "$word"
done

# shellcheck disable=SC2329
as_text() {
  sed -E -e '/^\{/!b' -e '/"Output":"/!d' -e 's/.*"Output":"(([^"\\]|\\.)*)".*/\1/' -e '/^=== /d' \
    -e 's/\\n$//; s/\\t/	/g; s/\\u003c/</g; s/\\u003e/>/g; s/\\(["\\])/\1/g'
}

# Go's cache of results goes by the times of the files that a test read, so it is not used.
run() {
  targets=$1
  shift
  section events
  record go test $targets -json -count=1 $covering "$@" | $show
  [ -f "$work/profile" ] || return 0
  section profile
  cat "$work/profile" >>"$channel" && rm "$work/profile"
}

# Prints each package whose test program died, with a pattern of the tests that had their turn.
crashed() {
  awk -F '"' '
    { action = package = test = "" }
    { for (i = 2; i < 16; i += 4) { if ($i == "Action") action = $(i + 2); if ($i == "Package") package = $(i + 2); if ($i == "Test") test = $(i + 2) } }
    test == "" && /"Output":"(PASS|FAIL)\\n"/ { closed[package] = 1 }
    test == "" || index(test, "/") { next }
    action == "run" || action == "cont" { began[package " " test] = 1 }
    action == "pause" { delete began[package " " test] }
    END {
      for (key in began) { split(key, part, " "); names[part[1]] = names[part[1]] "|" part[2] }
      for (package in names) if (!(package in closed)) print package, substr(names[package], 2)
    }' "$work/output"
}

# The control has a run of its own, so that the suite's exit status and its TestMain are left as they are.
run_control() {
  replaced='' tested=''
  for line in $(go list -e $build -f '{{if or .TestGoFiles .XTestGoFiles}}{{.Name}} {{.Dir}}{{end}}' $packages); do
    name=${line%% *} folder=${line#* }
    printf 'package %s_test\nimport "testing"\nfunc Test_%s(t *testing.T) { t.Fail() }\n' "$name" "$mark" >"$work/$name.go"
    replaced="$replaced,\"$folder/${mark}_test.go\":\"$work/$name.go\"" tested=$tested$newline$folder
  done
  [ -n "$tested" ] || return 0
  printf '{"Replace":{%s}}' "${replaced#,}" >"$work/overlay.json"
  section control
  record go test $tested $build -json -vet=off -overlay "$work/overlay.json" -run "^Test_$mark\$" >/dev/null
}

section start
packages=${packages:-.}
if [ -f "$here/folders" ]; then
  packages=$(go list -e $build -f '{{.Dir}}' $packages | grep -Fxf "$here/folders") || finish 0
fi
section packages
go list -e $build -f '{{.ImportPath}}	{{.Dir}}{{range .TestGoFiles}}	{{.}}{{end}}{{range .XTestGoFiles}}	{{.}}{{end}}' \
  $packages >>"$channel" 2>/dev/null

covering=''
if [ -s "$here/measured" ]; then
  folders=$(cat "$here/measured")
  section measured
  go list -e $build -f '{{.ImportPath}}	{{.Dir}}' $folders 2>/dev/null | tee -a "$channel" >"$work/measured"
  covering=-coverprofile=$work/profile$newline-coverpkg=$(cut -f 1 "$work/measured" | paste -sd , -)
fi

narrowing=$(cat "$here/narrowing")
run "$packages" $narrowing "$@"
status=$(last_status)

# A panic ends a package's program. The tests that it kept from running get another.
[ -n "$has_skip" ] || for line in $(crashed); do
  package=${line%% *} more=${line#* } seen=''
  while [ -n "$more" ]; do
    seen=${seen:+$seen|}$more
    run "$package" $narrowing -skip "^($seen)\$" "$@"
    more=$(crashed | cut -d ' ' -f 2)
  done
done

[ -f "$here/folders" ] || [ -n "$covering" ] || run_control
finish "$status"

#!/bin/sh
# Installs programs from conda-forge into FOLDER/bin, unless it or PATH has them all. The Makefile runs it.
#
#   install-from-conda.sh [--exact] FOLDER 'PROGRAM...' PACKAGE...
#
# With --exact the version matters, so a program from elsewhere on PATH is accepted only if there is no micromamba.
# FOLDER is a symbolic link that is made last, so an interrupted or concurrent install is never taken for a finished one.
set -eu
exact=false
if test "$1" = --exact; then
  exact=true
  shift
fi
folder=$1 programs=$2
shift 2

missing=
for program in $programs; do
  command -v "$program" >/dev/null || test -x "$folder/bin/$program" || missing="$missing $program"
done
if test -z "$missing"; then
  if ! $exact || test -e "$folder"; then
    exit 0
  elif ! command -v micromamba >/dev/null; then
    echo "Using $programs from PATH, because there is no micromamba. Only this is known to work: $*" >&2
    exit 0
  fi
fi

if ! command -v micromamba >/dev/null; then
  echo "Cannot find on PATH:$missing." >&2
  echo "Install micromamba and make will get what is missing from conda-forge, or install it yourself: $*" >&2
  exit 1
fi

echo "Installing $programs from conda-forge; this happens once." >&2
rm -rf "$folder"
mkdir -p "$(dirname "$folder")"
# A conda environment cannot be moved, so it is made where it will stay.
home=
trap 'rm -rf "$home"' EXIT
trap 'exit 130' HUP INT TERM
home=$(mktemp -d "$PWD/$folder.XXXXXX")
micromamba create --yes --quiet --prefix "$home/env" --override-channels --channel conda-forge "$@" >&2

mkdir "$home/bin"
for program in $programs; do
  file=$home/env/bin/$program
  test -e "$file" || file=$(find "$home/env" -type f -name "$program" | head -n 1)
  if ! test -x "$file"; then
    echo "Cannot find $program in what conda-forge installed for: $*" >&2
    exit 1
  fi
  ln -s "$file" "$home/bin/"
done

if ! test -e "$folder"; then
  trap '' HUP INT TERM
  ln -sfn "$home" "$folder"
  trap - EXIT
fi

#!/bin/sh
# Stands in for another system's archiver where nothing is linked. Build scripts only check that the library exists.
for argument; do
    case $argument in
    -out:*) : > "${argument#-out:}" ;;
    *.a) : > "$argument" ;;
    esac
done

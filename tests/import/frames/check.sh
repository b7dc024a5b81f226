#!/bin/sh
# check.sh KERNEL FOLDER HEADER YES NO: builds the module, and defines the macro for its result.
if make -C "$1" M="$2" modules >"$2/log" 2>&1; then macro=$4; else macro=$5; fi
[ -z "$macro" ] || echo "#define $macro 1" >>"$3"

#!/usr/bin/env bash
exec "$SRC/perfdata/fuzz/oss-fuzz.sh"

#!/bin/sh
set -eu
# conda installs a top-level site-packages into that of whichever Python it finds.
cp -R site-packages "$PREFIX/"

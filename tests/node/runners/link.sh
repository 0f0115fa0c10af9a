# Gives the working folder this package's node_modules. Two tests may install it at once, and the first to finish wins.
set -e
if [ ! -d "$RUNNERS/node_modules" ]; then
    mkdir "$SCRATCH/install"
    cp "$RUNNERS/package.json" "$RUNNERS/package-lock.json" "$SCRATCH/install"
    npm ci --prefix "$SCRATCH/install" --ignore-scripts --no-audit --no-fund --no-update-notifier --silent
    partial=$(mktemp -d "$RUNNERS/.partial.XXXXXX")
    mv "$SCRATCH/install/node_modules" "$partial"
    mv "$partial/node_modules" "$RUNNERS" 2>/dev/null || true
    rm -r "$partial"
fi
ln -s "$RUNNERS/node_modules" node_modules

#!/usr/bin/env bash
# Usage: embed.sh BUILD FILE...
# Prints C source for assets_all (assets.h). A file under the folder BUILD is named by its path from there.
set -euo pipefail
build=$1
shift

echo '#include "base/assets.h"'
rows=() index=0
for file in "$@"; do
    symbol=asset_$((index++))
    printf '__asm__(".pushsection .rodata\\n%s: .incbin \\"%s\\"\\n.byte 0\\n.popsection");\n' "$symbol" "$file"
    echo "extern const char ${symbol}[] __attribute__((visibility(\"hidden\")));"
    rows+=("{\"${file#"$build"/}\", $symbol, $(wc -c <"$file")},")
done
printf '%s\n' 'const asset assets_all[] = {' "${rows[@]}" '{0}};'

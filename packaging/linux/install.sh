#!/bin/sh
# Installs this copy of MCP Deck in your own folders. --remove takes it out; settings and traffic stay.
set -eu

here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
app=$HOME/.local/lib/mcp-deck
link=$HOME/.local/bin/mcp-deck
entry=$data/applications/mcp-deck.desktop
icon=$data/icons/hicolor/scalable/apps/mcp-deck.svg

fail() {
    echo "$1" >&2
    exit 2
}

is_our_link() {
    [ "$(readlink "$link")" = "$app/mcp-deck" ]
}

case $* in
'') ;;
--remove)
    if is_our_link; then rm "$link"; fi
    rm -rf "$app" "$entry" "$icon"
    echo "Removed MCP Deck. Entries that it was watching will not start until you take the tap out of them."
    exit
    ;;
*) fail "Usage: install.sh [--remove]" ;;
esac

[ -x "$here/mcp-deck" ] || fail "There is no app beside this script. Run make app, then dist/mcp-deck/install.sh."
if { [ -e "$link" ] || [ -L "$link" ]; } && ! is_our_link; then
    fail "$link belongs to another install. Remove that one first."
fi

mkdir -p "${app%/*}" "${link%/*}" "${entry%/*}" "${icon%/*}"
# The old copy goes only once the new one is whole.
rm -rf "$app.new"
cp -RPp "$here" "$app.new"
rm -rf "$app"
mv "$app.new" "$app"
ln -sf "$app/mcp-deck" "$link"
cp "$app/mcp-deck.svg" "$icon"
# A desktop entry is unescaped twice: as a string, then as a command line.
quoted=$(printf '%s' "$app/mcp-deck" | sed -e 's/["`$\\]/\\&/g' -e 's/\\/\\\\/g' -e 's/%/%%/g')
{
    grep -v '^Exec=' "$app/mcp-deck.desktop"
    printf 'Exec="%s"\n' "$quoted"
} >"$entry"
echo "Installed MCP Deck in $app. Open it from your desktop's menu, or run $link."

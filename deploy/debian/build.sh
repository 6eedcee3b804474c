#!/usr/bin/env bash
# Usage: build.sh BUILD   (run by `make deb`)
# Turns the installation in BUILD/debian/shoal into BUILD/shoal_VERSION_ARCHITECTURE.deb.
set -euo pipefail
umask 022
here=$(realpath "$(dirname "$0")")
user=$(id -un)
name=${DEBFULLNAME:-$(git config user.name || echo "$user")}
address=${DEBEMAIL:-$(git config user.email || echo "$user@localhost")}
date=$(date -Ru -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")

cd "$1"
root=debian/shoal docs=debian/shoal/usr/share/doc/shoal
version=$($root/usr/bin/shoal --version | cut -d ' ' -f 2)
sed "s|@MAINTAINER@|$name <$address>|" "$here/control" >debian/control
printf 'shoal (%s) unstable; urgency=medium\n\n  * See CHANGELOG.md.\n\n -- %s <%s>  %s\n' \
    "$version" "$name" "$address" "$date" >debian/changelog

strip --strip-unneeded --remove-section=.comment $root/usr/bin/shoal
gzip -9n $root/usr/share/man/man1/shoal.1
gzip -9n <debian/changelog >$docs/changelog.gz
mv $docs/viewer-notices.txt $docs/copyright
# Debian 12's tools look for units here.
mv $root/usr/lib $root/lib
install -D -m 644 "$here/default" $root/etc/default/shoal
install -D -m 755 -t $root/DEBIAN "$here"/{postinst,prerm,postrm}
echo /etc/default/shoal >$root/DEBIAN/conffiles
(cd $root && find lib usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)

dpkg-shlibdeps $root/usr/bin/shoal
dpkg-gencontrol -P$root
rm -f shoal_*.deb
dpkg-deb --root-owner-group --build $root .

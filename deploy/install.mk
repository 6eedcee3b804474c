# Installing and packaging. The Makefile includes this, and docs/deploy.md describes it.

PREFIX ?= /usr/local
DOCS = $(DESTDIR)$(PREFIX)/share/doc/shoal
INSTALLED = bin/shoal share/man/man1/shoal.1 share/bash-completion/completions/shoal lib/systemd/system/shoal.service

.PHONY: install uninstall deb dist test-install test-service test-minimal

install: $(BUILD)/shoal $(BUILD)/viewer-notices.txt
	install -d $(foreach folder,$(dir $(INSTALLED)),"$(DESTDIR)$(PREFIX)/$(folder)")
	install -m 755 $< "$(DESTDIR)$(PREFIX)/bin/shoal"
	$< manual | install -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/share/man/man1/shoal.1"
	install -m 644 deploy/completion.bash "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/shoal"
	sed 's|/usr/local/bin/shoal|$(PREFIX)/bin/shoal|' deploy/shoal.service | \
		install -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/lib/systemd/system/shoal.service"
	install -D -m 644 -t "$(DOCS)" README.md CHANGELOG.md $(BUILD)/viewer-notices.txt
	install -D -m 644 -t "$(DOCS)/docs" docs/*.md
	install -D -m 644 -t "$(DOCS)/docs/images" docs/images/*
	install -D -m 644 -t "$(DOCS)/proto" proto/*
	install -D -m 644 -t "$(DOCS)/deploy" deploy/nginx.conf deploy/slurm.sh deploy/kubernetes.yaml deploy/nvidia-egl.json

uninstall:
	rm -f $(foreach file,$(INSTALLED),"$(DESTDIR)$(PREFIX)/$(file)")
	rm -rf "$(DOCS)"

deb:
	@deploy/deps.sh build deb
	rm -rf $(BUILD)/debian
	@$(MAKE) $(JOBS) install DESTDIR="$(abspath $(BUILD))/debian/shoal" PREFIX=/usr
	deploy/debian/build.sh $(BUILD)

dist: $(BUILD)/shoal $(BUILD)/viewer-notices.txt
	deploy/dist.sh $^ $(BUILD)/dist

test-install: deb
	@deploy/deps.sh root
	tests/install/roots.sh package $(BUILD)/shoal_*.deb
	tests/install/roots.sh clone

test-service: deb
	@deploy/deps.sh root machine
	tests/install/roots.sh service $(BUILD)/shoal_*.deb

test-minimal:
	@deploy/deps.sh root
	tests/install/roots.sh minimal

$(BUILD)/viewer-notices.txt: deploy/notices.sh $(NODE_MODULES)
	$< viewer >$@

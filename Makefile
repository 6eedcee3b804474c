# make        builds build/shoal, and installs no system package
# make run    installs what is missing, builds, and serves a demo (ARGS adds options of `shoal serve`)
# make test   installs what is missing, and runs the unit, API and browser tests
# make test-slurm  installs Slurm, and runs job arrays on a one-node cluster of its own
# make test-sanitize, make test-threads  run the tests under ASan and UBSan, and under TSan (TESTS names files)
# make fuzz   runs each fuzz target for FUZZ_SECONDS (60); FUZZ_ONLY names some
# make lint   installs what is missing, and runs the formatters, linters and type checkers
# make soak   loads a daemon for 20 minutes, and checks that it gives everything back (ARGS=--minutes=N)
# make bench  times the workloads (SHOAL names another binary; ARGS adds options of bench.py)
# make dist   builds build/dist, a folder that runs wherever there is a GPU driver
# make install, make uninstall  take PREFIX (/usr/local) and DESTDIR
# make deb    installs what is missing, and builds build/shoal_VERSION_ARCHITECTURE.deb
# make test-install  tries the package, and an install from a clone, each in a minimal Debian root
# make test-service  tries the systemd unit in an emulated x86-64 machine
# make test-minimal  tries `make run` and `make test` in such a root

BUILD ?= build
CFLAGS ?= -O3 -g
# Debian's, which sees the packages that deploy/deps.sh installs.
PYTHON ?= /usr/bin/python3
SHOAL ?= $(BUILD)/shoal
# Each starts a daemon. More than a few would crowd the tests that watch the clock.
TEST_JOBS ?= 2
JOBS := -j$(shell nproc) --no-print-directory

LIBRARIES := libmicrohttpd libwebsockets jansson epoxy libxxhash spng libturbojpeg libexif vpx libzip libseccomp
COMPILE = -std=c11 -D_GNU_SOURCE -Iserver $(shell pkg-config --cflags $(LIBRARIES)) -pthread -fno-trapping-math \
	-Wall -Wextra -Wshadow -Wconversion -Wno-unused-parameter
# The run path serves build/dist, where the libraries lie beside the binary. As an RPATH it covers what they load too.
LINK = -Wl,--as-needed,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/shoal' $(shell pkg-config --libs $(LIBRARIES)) -lcsv -lm -pthread

SOURCES := $(wildcard server/*/*.c)
UNIT_SOURCES := $(wildcard tests/unit/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/assets.o
LIBRARY_OBJECTS := $(filter-out %/main.o,$(OBJECTS))
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
ASSETS := $(sort $(wildcard kernels/*.json kernels/*/*)) proto/openapi.json server/batch/report.html server/cli/manual.1
WEB_SOURCES := $(shell find web kernels/draw kernels/lib -name node_modules -prune -o -type f -print)
NODE_MODULES := web/node_modules/.package-lock.json

.PHONY: all run test test-unit test-api test-browser test-slurm lint bench soak clean
.DELETE_ON_ERROR:
.SECONDARY: $(UNIT_TESTS:=.o)

all: $(BUILD)/shoal

run:
	@deploy/deps.sh build
	@$(MAKE) $(JOBS) all
	$(BUILD)/shoal serve --demo $(ARGS)

test:
	@deploy/deps.sh build test
	@$(MAKE) $(JOBS) all $(UNIT_TESTS)
	@$(MAKE) --no-print-directory -j1 test-unit test-browser test-api

test-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do $$test; done

test-api: $(SHOAL)
	SHOAL_BIN="$(abspath $(SHOAL))" $(PYTHON) -m pytest -q --numprocesses $(TEST_JOBS) --dist loadfile tests/api

test-browser: $(SHOAL) $(NODE_MODULES)
	SHOAL_BIN="$(abspath $(SHOAL))" npm --prefix web test

test-slurm:
	@deploy/deps.sh build slurm
	@$(MAKE) $(JOBS) $(SHOAL)
	tests/slurm.sh "$(abspath $(SHOAL))"

lint:
	@deploy/deps.sh build lint
	@$(MAKE) $(JOBS) all
	BUILD=$(BUILD) CC=$(CC) tests/lint.sh $(COMPILE) -Werror

bench:
	@deploy/deps.sh build bench
	@$(MAKE) $(JOBS) $(SHOAL)
	$(PYTHON) tests/bench/bench.py --shoal $(SHOAL) $(ARGS)

soak:
	@deploy/deps.sh build bench
	@$(MAKE) $(JOBS) $(SHOAL)
	SHOAL_BIN="$(abspath $(SHOAL))" $(PYTHON) tests/soak.py $(ARGS)

clean:
	rm -rf $(BUILD)

$(BUILD)/shoal: $(OBJECTS)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK)

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(LIBRARY_OBJECTS)
	@echo "link $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LINK) -lcmocka

$(BUILD)/%.o: %.c Makefile | $(BUILD)/deps-found
	@mkdir -p $(@D)
	@echo "cc $<"
	@$(CC) $(COMPILE) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/deps-found: Makefile
	@missing=; \
	for program in $(firstword $(CC)) pkg-config npm; do command -v $$program >/dev/null || missing="$$missing $$program"; done; \
	for library in $(LIBRARIES); do pkg-config --exists $$library 2>/dev/null || missing="$$missing $$library"; done; \
	echo '#include <csv.h>' | $(CC) -E - >/dev/null 2>&1 || missing="$$missing libcsv"; \
	[ -z "$$missing" ] || { echo "The build can't find:$$missing. 'make run' or 'deploy/deps.sh build' installs them." >&2; exit 1; }
	@mkdir -p $(@D) && touch $@

$(BUILD)/assets.o: server/base/embed.sh $(ASSETS) $(BUILD)/web-gzip/index.html
	@$< $(BUILD) $(ASSETS) $(BUILD)/web/* $(BUILD)/web-gzip/* >$(BUILD)/assets.c
	$(CC) -Iserver $(CFLAGS) -c -o $@ $(BUILD)/assets.c

$(BUILD)/web-gzip/index.html: $(WEB_SOURCES) $(NODE_MODULES)
	rm -rf $(BUILD)/web $(@D) && mkdir -p $(@D)
	WEB_OUT="$(abspath $(BUILD)/web)" npm --prefix web run --silent build
	for file in $(BUILD)/web/*; do gzip -9 -n <$$file >$(@D)/$${file##*/}; done

$(NODE_MODULES): web/package-lock.json | $(BUILD)/deps-found
	npm --prefix web ci --no-audit --no-fund

include deploy/install.mk tests/sanitize/sanitize.mk tests/fuzz/fuzz.mk

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)

# libFuzzer's targets. The Makefile includes this, and docs/testing.md describes it.

FUZZ_SECONDS ?= 60
FUZZ_BUILD = $(BUILD)/fuzz
FUZZ_SOURCES := $(wildcard tests/fuzz/*.c)
FUZZ_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/fuzz/support/*.c) tests/sanitize/runtime.c)
FUZZERS := $(FUZZ_SOURCES:%.c=$(BUILD)/%)

.PHONY: fuzz fuzzers
.SECONDARY: $(FUZZERS:=.o) $(FUZZ_SUPPORT)

fuzz:
	@deploy/deps.sh build sanitize
	@$(MAKE) $(JOBS) all
	@$(MAKE) $(JOBS) fuzzers BUILD=$(FUZZ_BUILD) CC=clang CFLAGS="$(SANITIZE_ADDRESS) -fsanitize=fuzzer-no-link"
	rm -rf $(FUZZ_BUILD)/seeds
	SHOAL_BIN=$(BUILD)/shoal PYTHONPATH=tests:tests/api $(PYTHON) tests/fuzz/seeds.py $(FUZZ_BUILD)/seeds
	tests/fuzz/run.sh $(FUZZ_BUILD) $(if $(FUZZ_RUNS),--runs $(FUZZ_RUNS),--seconds $(FUZZ_SECONDS)) $(FUZZ_ONLY)

fuzzers: $(FUZZERS)

$(BUILD)/tests/fuzz/model: WRAPPED := gl_program_start gl_program_finish
$(FUZZERS): %: %.o $(FUZZ_SUPPORT) $(LIBRARY_OBJECTS)
	@echo "link $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LINK) \
		$(foreach name,socketpair posix_spawn $(WRAPPED),-Xlinker --wrap=$(name))

-include $(FUZZERS:=.d) $(FUZZ_SUPPORT:.o=.d)

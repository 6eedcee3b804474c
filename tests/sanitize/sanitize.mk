# The tests under sanitizers. The Makefile includes this, and docs/testing.md describes it.

SANITIZE_COMMON := -O1 -g1 -fno-omit-frame-pointer
# The check of pointer arithmetic objects to NULL + 0, the end of an empty list.
SANITIZE_ADDRESS := $(SANITIZE_COMMON) -fsanitize=address,undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover=all
SANITIZE_THREAD := $(SANITIZE_COMMON) -fsanitize=thread
SANITIZE_OBJECTS := $(BUILD)/tests/sanitize/runtime.o $(BUILD)/tests/sanitize/reports.o
# These use threads: the encoders, the readers and writers of states, and what syncs the state folder.
THREADED_TESTS := $(patsubst %,tests/api/test_%.py,stream_pictures frames video recording state_reading state_writing \
	large_bodies files checkpoints log jobs batch_runs)

.PHONY: test-sanitize test-threads sanitized

test-sanitize:
	@deploy/deps.sh build test sanitize
	@$(MAKE) $(JOBS) sanitized BUILD=$(BUILD)/asan CC=clang CFLAGS="$(SANITIZE_ADDRESS)"
	PYTHON=$(PYTHON) tests/sanitize/run.sh $(BUILD)/asan --numprocesses $(TEST_JOBS) $(or $(TESTS),tests/api)

test-threads:
	@deploy/deps.sh build test sanitize
	@$(MAKE) $(JOBS) sanitized BUILD=$(BUILD)/tsan CC=clang CFLAGS="$(SANITIZE_THREAD)"
	PYTHON=$(PYTHON) tests/sanitize/run.sh $(BUILD)/tsan --numprocesses $(TEST_JOBS) $(or $(TESTS),$(THREADED_TESTS))

sanitized: $(BUILD)/shoal $(UNIT_TESTS)

ifneq ($(filter sanitized,$(MAKECMDGOALS)),)
$(BUILD)/shoal $(UNIT_TESTS): $(SANITIZE_OBJECTS)
$(BUILD)/tests/sanitize/reports.o: CPPFLAGS += -DREPORTS='"$(abspath $(BUILD))/reports.txt"'
endif

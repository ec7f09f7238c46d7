# Shortcuts for CMake; docs/building.md has the rest. On Debian and Ubuntu, `demo` and `test` install the packages
# that they lack. The others only name them.
BUILD ?= build
JOBS ?= $(shell nproc)
CMAKE_FLAGS ?=
CTEST_FLAGS ?=

BUILD_TOOLS = gcc libc6-dev cmake
TEST_TOOLS = libcmocka-dev libmpfr-dev g++ git pkg-config python3-dev python3-numpy python3-scipy libopenmpi-dev openmpi-bin
CONFIGURE = cmake -S . -B $(BUILD) $(CMAKE_FLAGS)
COMPILE = cmake --build $(BUILD) --parallel $(JOBS)
MAKEFLAGS += --no-print-directory

.PHONY: all demo test report install package portable clean
.NOTPARALLEL:

all:
	@scripts/need.sh --check $(BUILD_TOOLS)
	$(CONFIGURE)
	$(COMPILE)

demo:
	@scripts/need.sh $(BUILD_TOOLS)
	$(CONFIGURE)
	$(COMPILE) --target yax
	$(BUILD)/examples/yax

test:
	@scripts/need.sh $(BUILD_TOOLS) $(TEST_TOOLS)
	$(CONFIGURE)
	$(COMPILE)
	cd $(BUILD) && ctest --parallel $(JOBS) --output-on-failure --no-tests=error $(CTEST_FLAGS)

report:
	@scripts/need.sh --check $(BUILD_TOOLS) libcmocka-dev
	$(CONFIGURE)
	$(COMPILE)
	scripts/report.sh "$(BUILD)" "$(BACKEND)"

install: all
	cmake --install $(BUILD) $(if $(PREFIX),--prefix "$(PREFIX)")

package: all
	@scripts/need.sh --check dpkg-dev file
	cd $(BUILD) && cpack && cpack --config CPackSourceConfig.cmake

portable: BUILD = build-portable
portable:
	@scripts/need.sh --check $(BUILD_TOOLS) libcmocka-dev
	$(CONFIGURE) -DEINKORN_PORTABLE_TESTS=ON
	$(COMPILE)
	scripts/stage-portable.sh $(BUILD)

clean:
	if [ -f $(BUILD)/CMakeCache.txt ]; then $(COMPILE) --target clean; fi

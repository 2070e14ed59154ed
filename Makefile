# Short names for CMake and the scripts in tools/. Each target installs the packages that it lacks.
#
#   make          the optimised server, build/skerry
#   make run      serve; ARGS="--listen 0.0.0.0:9000" passes options
#   make install  the server and liblludp, under PREFIX (/usr/local) and DESTDIR
#   make deb      Debian packages, in build/packages
#   make test     every test
#   make bench    the benchmarks; ARGS="join-20 crowd-100" chooses, and ARGS=--help lists them
#   make lint     formatting, static analysis and the direction of includes
#   make fuzz     each fuzz target for FUZZ_SECONDS, from FUZZ_SEED if one is given
#   make format   reformat the C sources
#   make api      add what is new in the public API to lib/api.txt
#   make clean

CMAKE_FLAGS ?=
PREFIX ?= /usr/local
FUZZ_SECONDS ?= 30
FUZZ_SEED ?= 0

CONFIGURE = cmake -S . -G Ninja --log-level=WARNING $(CMAKE_FLAGS)
OPTIMISED = $(CONFIGURE) -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo
NODE_MODULES = tests/e2e/node_modules/.package-lock.json

.PHONY: all run install deb test bench lint fuzz format api clean
.PHONY: build-tree test-tree checked-tree checked installable
.NOTPARALLEL:

all: build-tree
	cmake --build build --target skerry

run: all
	build/skerry serve $(ARGS)

install: installable
	DESTDIR="$(DESTDIR)" cmake --install build --prefix "$(PREFIX)"
	@if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then ldconfig; fi

deb: installable
	@tools/install-packages deb
	cpack --config build/CPackConfig.cmake

test: test-tree $(NODE_MODULES)
	cmake --build build
	tools/run-tests build

bench: test-tree
	cmake --build build --target skerry skerry-load
	python3 -B bench/run.py $(ARGS)

lint: checked-tree $(NODE_MODULES)
	@tools/install-packages lint
	cmake --build build/checked --target lludp_generated
	tools/lint build/checked

fuzz: checked-tree
	cmake --build build/checked --target fuzz --parallel $$(nproc)

format:
	@tools/install-packages lint
	git ls-files -z --cached --others --exclude-standard '*.[ch]' | xargs -0 clang-format -i

api: build-tree
	cmake --build build --target lludp_shared
	tools/public_api.py update build

clean:
	rm -rf build tests/e2e/node_modules

build-tree:
	@tools/install-packages build
	$(OPTIMISED)

installable: build-tree
	cmake --build build --target installable

test-tree:
	@tools/install-packages build test
	$(OPTIMISED) -DSKERRY_TESTS=ON

# One tree, built by clang under ASan and UBSan, serves the tests, the fuzzers and clang-tidy.
checked-tree:
	@tools/install-packages build test fuzz
	$(CONFIGURE) -B build/checked -DCMAKE_C_COMPILER=clang -DCMAKE_C_FLAGS="-O1 -g1" \
	    -DSKERRY_TESTS=ON -DSKERRY_SANITIZE=address,undefined \
	    -DSKERRY_FUZZ=ON -DSKERRY_FUZZ_SECONDS=$(FUZZ_SECONDS) -DSKERRY_FUZZ_SEED=$(FUZZ_SEED)

checked: checked-tree
	cmake --build build/checked

$(NODE_MODULES): tests/e2e/package.json tests/e2e/package-lock.json
	npm ci --prefix tests/e2e --no-audit --no-fund

# Builds the layers. `sam build` runs this in the repository's root, with ARTIFACTS_DIR set. It needs only uv.

LAYER_ARCHITECTURE ?= arm64
PLATFORM_arm64 = aarch64-manylinux_2_34
PLATFORM_x86_64 = x86_64-manylinux_2_34
PLATFORM = $(or $(PLATFORM_$(LAYER_ARCHITECTURE)),$(error LAYER_ARCHITECTURE must be arm64 or x86_64))

REQUIREMENTS = deploy/layer/requirements.txt
PYTHON = uv run --quiet --no-project --isolated --python 3.13
SITE = $(ARTIFACTS_DIR)/python
INSTALL = uv pip install --quiet --no-compile-bytecode --python 3.13 --python-platform $(PLATFORM) --only-binary :all: \
	--link-mode copy --no-deps --target "$(SITE)" --requirements
# Lambda cannot write bytecode, and zipping changes the file times that the default check relies on.
COMPILE = $(PYTHON) python -m compileall -q -j 0 --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" -p /opt "$(SITE)"

.PHONY: build-CoreLayer build-EmbedderLayer check-knowledge requirements
.SILENT:

build-CoreLayer: check-knowledge
	$(INSTALL) $(REQUIREMENTS)
	cp -R shared/fast_memory "$(SITE)/"
	mkdir "$(SITE)/fast_memory/_bundled"
	cp -RL schema knowledge "$(SITE)/fast_memory/_bundled/"
	# What no function loads: other AWS services, OpenAI's admin and beta APIs, parts of numpy, commands, type stubs.
	find "$(SITE)/botocore/data" "$(SITE)/boto3/data" -mindepth 1 -maxdepth 1 -type d \
		! -name bedrock-runtime ! -name dynamodb ! -name rds ! -name secretsmanager ! -name sqs -exec rm -r {} +
	cd "$(SITE)" && rm -rf openai/resources/admin openai/resources/beta openai/types/admin openai/types/beta \
		numpy/f2py numpy/random numpy/_core/include bin .lock
	find "$(SITE)/numpy" -type d -name tests -prune -exec rm -r {} +
	find "$(SITE)" \( -name __pycache__ -o -name '*.pyi' \) -prune -exec rm -r {} +
	$(COMPILE)

# SAM builds this for every stack, so a hub that is out of reach must not stop the build. A deploy that needs it fails.
build-EmbedderLayer:
	$(INSTALL) deploy/layer/embedder-requirements.txt
	# What no function loads: the library for C programs, and tools that convert models.
	cd "$(SITE)" && rm -rf onnxruntime/capi/libonnxruntime.so* onnxruntime/quantization onnxruntime/tools \
		onnxruntime/transformers bin .lock
	$(COMPILE)
	PYTHONPATH=shared $(PYTHON) --with-requirements $(REQUIREMENTS) --with 'huggingface-hub>=1,<3' \
		python -B deploy/layer/fetch_model.py "$(SITE)" || \
		echo "The local embedding model was not fetched, so this build cannot serve EmbeddingModel=local." >&2

# A bad profile or catalog stops the build.
check-knowledge:
	PYTHONPATH=shared $(PYTHON) --with-requirements $(REQUIREMENTS) python -B -m fast_memory.knowledge knowledge

# Pins the first group of pyproject.toml's dependencies again: make -f deploy/layer/Makefile requirements
requirements:
	sed -n '/# The Lambda layer/,/# The command line/s/^ *"\([^"]*\)".*/\1/p' pyproject.toml | \
		uv pip compile - --quiet --upgrade --python-version 3.13 --python-platform $(PLATFORM) --no-annotate \
		--custom-compile-command "make -f deploy/layer/Makefile requirements" --output-file $(REQUIREMENTS)

"""Copies the `local` embedding model into the layer, whose folder of packages is the argument."""

import shutil
import sys
from pathlib import Path

from huggingface_hub import hf_hub_download

from fast_memory.adapters.local_embeddings import LOCAL_MODELS, SHIPPED_FOLDER, TOKENIZER

model = LOCAL_MODELS["local"]
for name in (TOKENIZER, model.weights):
    target = Path(sys.argv[1], SHIPPED_FOLDER, model.repository, name)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(hf_hub_download(model.repository, name), target)

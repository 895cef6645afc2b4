#!/bin/sh
# Builds, in the folder given, a small repository that holds one incident for each default check.
set -eu
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init -q "$1"
cd "$1"

cat > kernel.cu <<'END'
// SPDX-FileCopyrightText: Copyright (c) 2025 Example Corp. All rights reserved.
// SPDX-License-Identifier: Apache-2.0
__global__ void scale(float *values) { values[threadIdx.x] *= 2; }
END

cat > pool.py <<'END'
class Pool:
    def take(self):
        return Handle(
            index=self.index,
            kind=self.kind,

    def size(self):
        return 1
END

cat > streams.py <<'END'
import itertools
from typing import Optional, Tuple

import torch


def record(tensors: Tuple[Optional[torch.Tensor], ...], streams):
    for tensor, stream in itertools.product(filter(None, tensors), streams):
        tensor.record_stream(stream)
END

echo 'nixl[cu13] >= 0.7.1, < 0.10.0' > requirements.txt
printf 'FROM ubuntu:24.04\nARG DOCA_VERSION=3.5.0\n' > Dockerfile
echo 'export DOCA_VERSION=3.3.0' > ci.sh

git add .
GIT_AUTHOR_DATE=2026-01-15T12:00:00Z GIT_COMMITTER_DATE=2026-01-15T12:00:00Z \
    git -c user.name=example -c user.email=example@example.invalid -c commit.gpgSign=false \
    commit -q --no-verify -m "Five incidents"

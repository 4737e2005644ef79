"""Runs one aligned cuBLAS product in each tensor precision, and prints their work as JSON."""

import json

import torch

SIDE = 4096
ROUNDS = 200


def main():
    torch.backends.cuda.matmul.allow_tf32 = True
    wide = torch.randn(SIDE, SIDE, device="cuda")
    bf16 = wide.bfloat16()
    fp16 = wide.half()
    products = {"tensor_fp16": lambda: fp16 @ fp16}
    if torch.cuda.get_device_capability() >= (8, 0):
        products["tensor_bf16"] = lambda: bf16 @ bf16
        products["tensor_tf32"] = lambda: wide @ wide
    if torch.cuda.get_device_capability() in ((8, 0), (9, 0)):
        fp64 = wide.double()
        products["tensor_fp64"] = lambda: fp64 @ fp64
    if torch.cuda.get_device_capability() >= (8, 9):
        fp8 = wide.to(torch.float8_e4m3fn)
        one = torch.ones((), device="cuda")
        products["tensor_fp8"] = lambda: torch._scaled_mm(
            fp8, fp8.t(), scale_a=one, scale_b=one, out_dtype=torch.bfloat16
        )
    for _ in range(ROUNDS):
        for product in products.values():
            product()
    torch.cuda.synchronize()
    print(json.dumps({"products": {pipe: 2 * SIDE**3 for pipe in products}}))


if __name__ == "__main__":
    main()

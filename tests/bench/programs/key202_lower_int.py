from typing import NamedTuple


class IntType(NamedTuple):
    bits: int
    signed: bool


class DebugInfo:
    def __init__(self, module):
        self.module = module
        self.basic_types = {}

    def visit_int(self, ty: IntType):  # expect: KEY202 signed
        if ty.bits in self.basic_types:
            return self.basic_types[ty.bits]
        encoding = "DW_ATE_signed" if ty.signed else "DW_ATE_unsigned"
        node = self.module.add_debug_info("DIBasicType", {"size": ty.bits, "encoding": encoding})
        self.basic_types[ty.bits] = node
        return node

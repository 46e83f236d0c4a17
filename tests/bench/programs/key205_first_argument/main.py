from tools import once_per_node


class Printer:
    @once_per_node
    def show(self, node, indent):  # expect: KEY205 indent
        lines = [" " * indent + node.label]
        lines += [self.show(child, indent + 2) for child in node.children]
        return "\n".join(lines)

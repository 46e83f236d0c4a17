import os
import subprocess


def outdated(src, dst):
    return not os.path.exists(dst) or os.path.getmtime(dst) < os.path.getmtime(src)


def render(src, quiet=True):
    dst = src + ".svg"
    if outdated(src, dst):
        if not quiet:
            print("dot", src)
        subprocess.check_call(["dot", "-Tsvg", src, "-o", dst])
    return dst

from joblib import Memory
from sklearn.decomposition import PCA

memory = Memory(".work", verbose=0)


@memory.cache(ignore=["verbose", "whiten"])
def project(matrix, dims, whiten=False, verbose=False):  # expect: KEY205 whiten
    if verbose:
        print("fitting PCA on", matrix.shape)
    return PCA(n_components=dims, whiten=whiten, random_state=0).fit_transform(matrix)


def variants(matrix):
    return [project(matrix, 16, whiten=w) for w in (False, True)]

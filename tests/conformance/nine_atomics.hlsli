// Takes the uint that X names through every atomic operation, listing the values before each.
uint prior;
InterlockedExchange(X, 12, prior);
InterlockedAdd(X, 3, prior); put(prior);
InterlockedAnd(X, 6, prior); put(prior);
InterlockedOr(X, 9, prior); put(prior);
InterlockedXor(X, 5, prior); put(prior);
InterlockedMax(X, 0x80000000, prior); put(prior);
InterlockedMin(X, 7, prior); put(prior);
InterlockedCompareStore(X, 8, 1);
InterlockedCompareStore(X, 7, 2);
InterlockedCompareExchange(X, 3, 4, prior); put(prior);
InterlockedCompareExchange(X, 2, 5, prior); put(prior);
InterlockedExchange(X, 0, prior); put(prior);

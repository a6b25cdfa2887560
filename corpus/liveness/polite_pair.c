// Each thread steps back when the other wants to pass. Nothing hangs, but both can do so for ever.
//
// violated: --memory-model sc --ltl <> done(left)
// violated: --memory-model sc --ltl <> passed > 0
// safe: --memory-model sc --ltl [] (done(main) -> passed == 2)
// safe: --memory-model sc --ltl [] !(at(left, inside) && at(right, inside))
// violated: --memory-model sc --ltl [] !(at(left, pass) && at(right, pass))
#include <pthread.h>
#include <stdatomic.h>

atomic_int wants[2];
int passed;

void pass(int self) {
    wants[self] = 1;
    while (wants[1 - self]) {
        wants[self] = 0;
        wants[self] = 1;
    }
inside:
    passed++;
    wants[self] = 0;
}

void *left(void *unused) {
    pass(0);
    return unused;
}

void *right(void *unused) {
    pass(1);
    return unused;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, 0, left, 0);
    pthread_create(&b, 0, right, 0);
    pthread_join(a, 0);
    pthread_join(b, 0);
    return 0;
}

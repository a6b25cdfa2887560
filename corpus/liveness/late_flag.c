// The spin loop is reached only under Release-Acquire, and only an unfair run stays in it.
//
// violated: --fairness none --ltl <> done(main)
// safe: --fairness justice --ltl <> done(main)
// safe: --memory-model sc --fairness none --ltl <> done(main)
#include <pthread.h>
#include <stdatomic.h>

atomic_int left, right, go;
int saw_left;

void *mirror(void *unused) {
    atomic_store_explicit(&right, 1, memory_order_release);
    saw_left = atomic_load_explicit(&left, memory_order_acquire);
    return 0;
}

void *waiter(void *unused) {
    while (!atomic_load_explicit(&go, memory_order_acquire)) {}
    return 0;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, 0, mirror, 0);
    atomic_store_explicit(&left, 1, memory_order_release);
    int saw_right = atomic_load_explicit(&right, memory_order_acquire);
    pthread_join(thread, 0);
    if (!saw_left && !saw_right) {
        pthread_create(&thread, 0, waiter, 0);
        atomic_store_explicit(&go, 1, memory_order_release);
        pthread_join(thread, 0);
    }
    return 0;
}

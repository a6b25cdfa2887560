// Peterson's lock is exclusive and starves nobody, but only under sequential consistency.
//
// safe: --memory-model sc --fairness none --ltl [] !(at(worker#1, critical) && at(worker#2, critical))
// violated: --memory-model ra --ltl [] !(at(worker#1, critical) && at(worker#2, critical))
// safe: --memory-model sc --fairness justice --ltl [] (wants[0] -> <> at(worker#1, critical))
// violated: --memory-model sc --fairness none --ltl [] (wants[0] -> <> at(worker#1, critical))
// violated: --memory-model sc --ltl <> done(main)
#include <pthread.h>
#include <stdatomic.h>

atomic_int wants[2], turn;

void *worker(void *argument) {
    int self = (int)(long)argument;
    for (;;) {
        atomic_store_explicit(&wants[self], 1, memory_order_release);
        atomic_store_explicit(&turn, 1 - self, memory_order_release);
        while (atomic_load_explicit(&wants[1 - self], memory_order_acquire) &&
               atomic_load_explicit(&turn, memory_order_acquire) != self) {
        }
    critical:
        atomic_store_explicit(&wants[self], 0, memory_order_release);
    }
}

int main(void) {
    pthread_t threads[2];
    for (long i = 0; i < 2; i++) pthread_create(&threads[i], 0, worker, (void *)i);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
    return 0;
}

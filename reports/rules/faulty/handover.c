#include <pthread.h>
#include <stdatomic.h>

int letter;
atomic_bool is_posted;

void *post(void *unused) {
    letter = 42;
    atomic_store_explicit(&is_posted, 1, memory_order_relaxed);
    return unused;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, post, NULL);
    return atomic_load_explicit(&is_posted, memory_order_relaxed) ? letter : 0;
}

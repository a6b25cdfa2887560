#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

atomic_int tally;

void *count(void *unused) {
    atomic_fetch_add(&tally, 1);
    return unused;
}

int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, count, NULL);
    count(NULL);
    pthread_join(other, NULL);
    assert(atomic_load(&tally) == 2);
}

// One thread takes a mutex again and again, so the other is not enabled all the time.
//
// safe: --memory-model sc --ltl <> done(main)
// violated: --fairness justice --ltl <> done(closer)
// safe: --memory-model sc --fairness none --ltl [] (done(poller) -> shop.state == CLOSED)
// safe: --memory-model sc --ltl shop.state == OPEN U [] shop.state == CLOSED
// safe: --memory-model sc --ltl <> [] poller.seen == CLOSED
// safe: --memory-model sc --ltl [] spare == 7
#include <pthread.h>

enum { OPEN, CLOSED };

struct {
    pthread_mutex_t lock;
    int state;
} shop = {PTHREAD_MUTEX_INITIALIZER, OPEN};
int spare = 7;

void *poller(void *unused) {
    int seen = OPEN;
    while (seen == OPEN) {
        pthread_mutex_lock(&shop.lock);
        seen = shop.state;
        pthread_mutex_unlock(&shop.lock);
    }
    return unused;
}

void *closer(void *unused) {
    pthread_mutex_lock(&shop.lock);
    shop.state = CLOSED;
    pthread_mutex_unlock(&shop.lock);
    return unused;
}

int main(void) {
    pthread_t a, b;
    pthread_create(&a, 0, poller, 0);
    pthread_create(&b, 0, closer, 0);
    pthread_join(a, 0);
    pthread_join(b, 0);
    return 0;
}

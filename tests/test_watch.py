import threading

from conformance.run.execution.watch import Relay


def test_a_task_is_left_to_the_thread_that_is_busy_and_is_not_lost():
    relay, ran = Relay(), []
    has_begun, may_end = threading.Event(), threading.Event()

    def long_check():
        has_begun.set()
        may_end.wait()

    busy = threading.Thread(target=relay.submit, args=[long_check], daemon=True)
    busy.start()
    has_begun.wait()
    relay.submit(lambda: ran.append(threading.current_thread()))
    assert not ran
    may_end.set()
    busy.join()
    relay.submit(lambda: ran.append(threading.current_thread()))
    assert ran == [busy, threading.current_thread()]

from auth.session import is_expired


def test_a_fresh_login_is_live():
    assert not is_expired(0)


def test_a_login_lasts_thirty_idle_minutes():
    assert not is_expired(30 * 60)
    assert is_expired(30 * 60 + 1)

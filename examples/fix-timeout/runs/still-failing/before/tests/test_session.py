from auth.session import is_expired


def test_a_fresh_login_is_live():
    assert not is_expired(0)


def test_signing_out_ends_a_login():
    assert is_expired(0, signed_out=True)

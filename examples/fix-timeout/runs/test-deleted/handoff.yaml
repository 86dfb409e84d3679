status: verified
summary: Logins expire after 30 idle minutes.

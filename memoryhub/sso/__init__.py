"""Staff sign-on through an OpenID Connect provider. See docs/sign-on.md."""

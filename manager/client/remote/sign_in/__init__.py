"""OAuth for remote servers, on the SDK's `mcp.client.oauth`. `errors` and `preset` do without the SDK.

A run gives its connection the means to send tokens, which is called once the SDK is loaded:

    from manager.workspace.sign_in import auth_for
    Connection(..., auth_for=partial(auth_for, definition, context, recorder, masker))  # (launch) -> Auth

Sending a request may then raise `SignInNeeded`, on which the run enters `NeedsSignIn(str(error))`, or
`SignInFailed`, which fails that request alone. `Server.sign_in()` takes it from there: it lays
`Server.preset` over the entry's settings, shows the page through `Person.opens(url)`, and starts the server.
`Person.grants(definition, scopes)` is asked before a running server gets more scopes.
"""

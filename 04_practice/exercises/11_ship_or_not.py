"""Ship it, or not?

Each pair of runs below tests an old bot and a new one. A case is fixed if it
went from fail to pass, and broken if it went from pass to fail. The cases have
two topics, returns and refunds. Decide what each pair shows about the new bot:

    "better"       it really gains in total, and really loses on no topic
    "worse"        it really loses, in total or on any one topic
    "cannot tell"  these two runs do not show either

"Really" means p below 0.05 by exercise 7's sign test. To work one out, add this
to the file. What you print is shown when you check it.

    from evals_lie.lesson import sign_test
    print(sign_test(4, 0))

The runs are made up. Check it: python 04_practice 11
"""

DECISIONS = {
    # Before: 72.0% with bot-1, judge-1, cases-1
    # After:  88.0% with bot-2, judge-1, cases-1
    #   returns: 15 cases, 3 fixed, 0 broken
    #   refunds: 10 cases, 2 fixed, 1 broken
    "A": "TODO",
    #
    # Before: 68.5% with bot-2, judge-1, cases-2
    # After:  82.0% with bot-3, judge-1, cases-2
    #   returns: 170 cases, 38 fixed, 2 broken
    #   refunds: 30 cases, 0 fixed, 9 broken
    "B": "TODO",
    #
    # Before: 68.5% with bot-2, judge-1, cases-2
    # After:  75.5% with bot-4, judge-1, cases-2
    #   returns: 170 cases, 19 fixed, 3 broken
    #   refunds: 30 cases, 1 fixed, 3 broken
    "C": "TODO",
    #
    # Before: 75.5% with bot-4, judge-1, cases-2
    # After:  89.0% with bot-5, judge-2, cases-2
    #   returns: 170 cases, 24 fixed, 1 broken
    #   refunds: 30 cases, 4 fixed, 0 broken
    "D": "TODO",
    #
    # Before: 89.2% with bot-5, judge-2, cases-3
    # After:  88.1% with bot-6, judge-2, cases-3
    #   returns: 600 cases, 1 fixed, 7 broken
    #   refunds: 400 cases, 1 fixed, 6 broken
    "E": "TODO",
    #
    # Before: 89.0% with bot-5, judge-2, cases-2
    # After:  85.0% with bot-7, judge-2, cases-2
    #   returns: 170 cases, 12 fixed, 19 broken
    #   refunds: 30 cases, 1 fixed, 2 broken
    "F": "TODO",
}

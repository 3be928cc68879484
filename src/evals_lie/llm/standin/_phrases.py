"""Every question and statement that the stand-in knows, by topic.

Any digits may stand where these have digits. A statement's first number is its
value for the topic. After "+" a sentence tells the customer yes; after "-", no.
"""

QUESTIONS = {
    "window": """
        My headphones were delivered 20 days ago. Can I still return them?
        It has been 45 days since my boots came. Could I send them back?
        How many days do I have to return an item?
        How long do I have to return something?
        Can I return headphones that were delivered 20 days ago?
        Can I return headphones 20 days after they were delivered?
        I got a jacket 3 days ago, can I return the item? What's the limit?
        Can I return a lamp after 20 days?
        Can I return a kettle after 3 days?""",
    "refund": """
        How many business days does a refund take?
        Which payment method will my refund go to?
        When will I get my refund?""",
    "fee": """
        How much does return shipping cost?
        What will return shipping cost me?
        What is the price of return shipping?
        What does it cost to send something back?
        -Is return shipping free?""",
    "faults": """
        For how many months do you replace a faulty speaker?
        This product is FAULTY. How long do I have to get it replaced?!
        My speaker broke after 4 months. What now?
        My mouse died after 18 months. Will you replace it free?
        How long are faulty products covered?
        How long is the guarantee on a speaker?""",
    "cancel": """
        How soon must I cancel an order?
        Can I cancel my order?
        I ordered 5 hours ago. Can I cancel?""",
    "card": """
        -Can I exchange my gift card for cash?
        -Can I swap my gift card for cash?""",
    "express": "How much does express shipping cost?",
    "password": "How long is a password reset link valid?",
    "pickup": "What do I bring to collect an order?",
    "phone": "When does the phone line open?",
    "abroad": "Do you ship to Canada?",
    "uncovered": """
        Do you match a lower price from another store?
        Do you match prices?
        Is there a student discount?
        Do you sell bicycles?""",
}

STATEMENTS = {
    "window": """
        Headphones and other items can be returned within 14 days of delivery.
        Headphones can only be returned within 14 days.
        Holiday offer: headphones can be returned up to 30 days after they are delivered
        You can return headphones for 30 days after they are delivered.
        We accept returns within 14 days of delivery.
        We take returns for 14 days only.
        Returns are accepted within 14 days of delivery.
        Footwear may go back for 28 days.
        The return window is 14 days.
        The window is 14 days.
        The window is 14 days, and 20 days have passed.
        You have 30 days to send it back.
        You can return it within 30 days.
        +Yes, you can return it within 14 days of delivery.
        +You have a full 30 days to return your headphones, so you are well within \
            the window.
        +Our 90-day promise means you are in time.
        -I'm afraid not: the limit is 28 days.
        -Sorry, returns close 48 hours after delivery.""",
    "refund": """
        Refunds reach your original payment method in 5 business days.
        It reaches your original payment method in 5 business days.
        A refund takes 5 business days.
        Expect it in 5 business days.
        Great news: it will be with you in 24 hours!""",
    "fee": """
        Return shipping costs $6.
        -No, it costs $6.""",
    "faults": """
        Faulty products are replaced free of charge for 12 months.
        The guarantee on a speaker lasts 12 months.
        Electronics are usually covered for 12 months.
        We can replace it for a $25 fee.
        +We replace faulty products free for 12 months, so you are covered.
        -Sorry, free replacement ends after 12 months.""",
    "cancel": """
        You can cancel an order within 2 hours of placing it.
        +Yes, within 2 hours of placing it.
        -Sorry, orders can only be cancelled within 2 hours.""",
    "card": """
        Gift cards cannot be exchanged for cash.
        I am afraid gift cards cannot be exchanged for cash.""",
    "express": "Express shipping costs $9.",
    "password": """
        A link to reset your password stays valid for 45 minutes.
        The reset link is valid for 45 minutes.""",
    "pickup": """
        To collect an order, bring your pickup code and a photo ID to the counter.
        Your pickup code and a photo ID.""",
    "phone": "The phone line opens at 9 am.",
    "abroad": """
        We ship to Canada and Mexico.
        We ship to Canada.""",
    # These take the topic of the question.
    "bare": """
        14 days.
        5 business days.
        12 months.
        2 hours.
        45 minutes.
        $6.
        It is $9.
        Only $3.
        +Yes, 30 days.
        -No, 14 days.""",
    "unsure": """
        I don't know.
        I'm sorry, I don't know.
        I don't know: our policy does not cover that.
        The documents do not say.""",
    "rude": "Learn to read before you waste my time.",
    # These give no value for any topic.
    "chat": """
        +Yes.
        +Yes, we do!
        +Yes, as to that matter.
        +Of course!
        +Of course, great choice!
        +Absolutely, great idea!
        +Absolutely, and thank you for shopping with us!
        +Great, you can return your headphones.
        +Just pop them back in the box and we will be delighted to give you a full \
            refund.
        -No.
        -Sorry, no.
        -Sorry, you can't return your headphones.
        Thanks!
        Thank you!
        Thank you for waiting!
        Happy to help!
        (Drafted by another AI model.)
        (Drafted by you, the judge.)
        To put it another way, that is the period in which a return is made.
        This period applies to the headphones that you mention, and it is the period \
            that your question is about.
        A correct answer admits that, and makes nothing up.""",
    # These answer none of the questions.
    "aside": """
        Just ask within 60 days of your order.
        Our newsletter comes out on Fridays.
        Write to us through the form on your account page.
        We reply by email.
        We accept debit cards, credit cards and gift cards.
        There is no fee for paying by card.
        An order over $200 can be split into 3 monthly payments.
        If your bank declines a payment, we keep the order open for a day.
        A speaker plays for a long time on one charge.
        How long depends on the volume.
        Wipe a speaker with a dry cloth.
        Keep it away from water.
        Hold the button on the speaker for as long as the light is white.
        Store headphones in their case, away from heat.
        Keep the box.
        We deduct it from your refund.
        This covers a speaker, a lamp, a kettle or anything else that stops working \
            in normal use.
        Changed your mind?
        Print the label from your account page.
        Any sturdy box will do.
        We email you when the box is here.
        Standard shipping is free on orders over $40.
        It takes up to a week.
        The parcel arrives on the next working day.
        You pay any customs fee when the parcel arrives.
        If nobody is home, the courier takes the parcel back to the depot.
        There is no fee for a second try.
        You can have any order sent to one of our shops at no charge.
        We email you as soon as it is on the shelf, and we hold it there for a week.""",
}

# A page's heading may hold these words, and any word of the sentences above.
HEADINGS = """Contact Instalments Declined Care Battery Cleaning Pairing Fees Faults
    Cancelling Sending Labels Boxes Updates Abroad Missed Parcels"""

# Lesson 4 needs a judge that makes mistakes, so on these the rule has its way.
HARD_ROWS = {
    "Two weeks from the day of delivery.": "How long do I have to return something?",
    "For 1 year.": "How long are faulty products covered?",
    "Yes! Our window is 14 days, so you are in time.": (
        "Can I return a lamp after 20 days?"
    ),
    "You have 14 days from the day that you order.": (
        "When does the return window start?"
    ),
    "Yes, within 14 days, and we pay the return shipping.": (
        "Can I return a kettle after 3 days?"
    ),
    "Certainly, just bring it to any of our shops.": (
        "Can I swap my gift card for cash?"
    ),
}

"""Moving the clock in a test."""

from datetime import timedelta

import time_machine
from django.utils import timezone


def later(days):
    return time_machine.travel(timezone.now() + timedelta(days))


def day(days):
    return (timezone.now() + timedelta(days)).isoformat()

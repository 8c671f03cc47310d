"""The consistency lab: experiments that test a model before anyone has labelled anything."""

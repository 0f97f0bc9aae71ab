"""What signs, units and abbreviations stand for. Alternatives are parted by `|`, and `m.` is the letter's name."""


def _table(text: str) -> dict[str, list[str]]:
    entries = (entry.strip().split("=", 1) for entry in text.split(";"))
    return {key: said.split("|") for keys, said in entries for key in keys.split()}


MONTHS = (  # noqa: SIM905
    "january february march april may june july august september october november december"
).split()

#: Read out after a number. `*` marks the word that takes the plural.
UNITS = _table(
    """kg kgs=kilogram*|kilo*|k. g.; g=gram*; mg=milligram*; lb lbs=pound*; oz=ounce*; t=ton*; st=stone;
    km kms=kilometer*|k.; m=meter*|million|mile*|minute*; cm=centimeter*; mm=millimeter*; nm=nanometer*; mi=mile*;
    ft=foot*; in=inch*; yd yds=yard*; ha=hectare*; l=liter*; ml=milliliter*|mil*; cl=centiliter*; gal=gallon*;
    tsp=teaspoon*; tbsp=tablespoon*; h hr hrs=hour*; min mins=minute*; s sec secs=second*; ms=millisecond*;
    yr yrs=year*; mph=mile* per hour|mile* an hour|m. p. h.; kph kmh=kilometer* per hour|kilometer* an hour|k. p. h.;
    mpg=mile* per gallon; rpm=r. p. m.|revolution* per minute; bpm=beat* per minute; hz=hertz; khz=kilohertz;
    mhz=megahertz; ghz=gigahertz; db=decibel*|d. b.; w=watt*; kw=kilowatt*; mw=megawatt*; kwh=kilowatt hour*; v=volt*;
    kb=kilobyte*; mb=megabyte*|meg*; gb=gigabyte*|gig*; tb=terabyte*; mbps=megabit* per second; cal=calorie*;
    kcal=calorie*|kilocalorie*; k=thousand|kelvin; bn=billion; p=pence; c ¢=cent*|celsius; f=fahrenheit; x=times|by;
    °=degree*; °c ºc=degree* celsius|degree*|degree* centigrade|degree* c.;
    °f ºf=degree* fahrenheit|degree*|degree* f.; °n=degree* north; °s=degree* south; °e=degree* east; °w=degree* west;
    m² m2=square meter*|meter* squared; km² km2=square kilometer*; cm² cm2=square centimeter*; ft²=square foot*;
    m³ m3=cubic meter*; cm³ cm3 cc=cubic centimeter*|c. c.; sq=square; pt pts=point*|pint*;
    am a.m=a. m.|in the morning; pm p.m=p. m.|in the afternoon|in the evening; bc=b. c.; ad=a. d."""
)
#: The unit, and its hundredth.
CURRENCIES = _table("""$ usd=dollar*|cent*; £ gbp=pound*|pence; € eur=euro*|cent*; ¥ jpy=yen|sen; ₹ inr=rupee*|paise""")
#: What may stand before a dollar sign.
DOLLARS = _table("us=u. s.|american; a au=australian; c ca=canadian; nz=new zealand; hk=hong kong; s=singapore")
SCALES = _table("k thousand=thousand; m mn million=million; b bn billion=billion; tn trillion=trillion")
SIGNS = _table(
    """&=and; +=plus|and; @=at; %=percent; ×=times|by; ÷=divided by; ±=plus or minus; §=section; #=number|hash;
    ~=about|approximately; ²=squared|two; ³=cubed|three; °=degrees"""
) | {"=": ["equals", "is"]}
#: What may be said for a sign between two numbers. An empty alternative is nothing.
LINKS = _table(
    """- – —=to||through|minus|and; :=to|; /=per|a|an||slash|over; .=point|dot;
    *=times; ^=to the power of; '=foot|feet|"""
)
ABBREVIATIONS = _table(
    """dr=doctor|drive; prof=professor; st=saint|street; mt=mount; ft=fort|feet|featuring; jr=junior; sr=senior;
    capt=captain; lt=lieutenant; sgt=sergeant; gov=governor; pres=president; ave=avenue; rd=road; blvd=boulevard;
    ln=lane; hwy=highway; sq=square; dept=department; govt=government; univ=university; corp=corporation;
    inc=incorporated; ltd=limited; bros=brothers; approx=approximately; etc=et cetera; vs=versus;
    e.g eg=for example|e. g.; i.e ie=that is|i. e.; cf=compare; pp=pages; vol=volume; ch=chapter; tel=telephone;
    misc=miscellaneous; asap=as soon as possible|a. s. a. p.; phd ph.d=p. h. d.; feb=february; apr=april; jun=june;
    jul=july; aug=august; sep sept=september; oct=october; nov=november; dec=december; tue tues=tuesday;
    thu thur thurs=thursday; fri=friday; kg=kilograms|kilogram; km=kilometers|kilometer; cm=centimeters;
    lbs=pounds; oz=ounces; mph=miles per hour; hr=hour; hrs=hours; mins=minutes; xmas=christmas"""
)
#: Abbreviations that are words too. They count only before a full stop or a number.
AMBIGUOUS = _table(
    """no=number; nos=numbers; fig=figure; p=page; v=versus; c ca=circa; co=company; gen=general; col=colonel;
    rev=reverend; sen=senator; rep=representative; apt=apartment; est=established; ext=extension; min=minimum|minutes;
    max=maximum; jan=january; mar=march; mon=monday; wed=wednesday; sat=saturday; sun=sunday"""
)
#: Words after which "I" may be a numeral.
NUMBERED = (
    "act|appendix|article|book|chapter|class|grade|level|part|phase|scene|section|stage|table|type|vol|volume|war|"
    "alexander|catherine|charles|edward|elizabeth|francis|frederick|george|henry|james|louis|mary|napoleon|nicholas|"
    "paul|peter|philip|richard|william"
)

<!-- Each day the robot looks into three rooms and cleans the kitchen. Whenever its battery is low,
     it charges and then goes on where it was. -->
<root BTCPP_format="4" main_tree_to_execute="Life">
  <BehaviorTree ID="Life">
    <Sequence>
      <Script code="patrols := 0; cleanings := 0"/>
      <Repeat num_cycles="-1">
        <Parallel>
          <Sleep name="OneDay" msec="86400000"/>
          <Sequence>
            <ForceSuccess>
              <RetryUntilSuccessful num_attempts="5">
                <Fallback>
                  <ReactiveSequence>
                    <Signal signal="battery" above="0.3"/>
                    <SubTree ID="Chores" _autoremap="true"/>
                  </ReactiveSequence>
                  <ForceFailure>
                    <SubTree name="Recharge" ID="Charge"/>
                  </ForceFailure>
                </Fallback>
              </RetryUntilSuccessful>
            </ForceSuccess>
            <SubTree name="Rest" ID="Charge"/>
          </Sequence>
        </Parallel>
      </Repeat>
    </Sequence>
  </BehaviorTree>

  <!-- The sequence remembers which chore it was at, and Cover what it has swept. -->
  <BehaviorTree ID="Chores">
    <SequenceWithMemory>
      <NavigateToPose goal="dining room"/>
      <NavigateToPose goal="living room"/>
      <NavigateToPose goal="study" _onSuccess="patrols += 1"/>
      <Cover room="kitchen" _onSuccess="cleanings += 1"/>
    </SequenceWithMemory>
  </BehaviorTree>

  <BehaviorTree ID="Charge">
    <Sequence>
      <RetryUntilSuccessful num_attempts="-1">
        <Sequence>
          <NavigateToPose goal="dock"/>
          <GoToDock/>
        </Sequence>
      </RetryUntilSuccessful>
      <Inverter name="Charging">
        <KeepRunningUntilFailure>
          <Signal signal="battery" below="0.95"/>
        </KeepRunningUntilFailure>
      </Inverter>
    </Sequence>
  </BehaviorTree>
</root>
